from audit.judge.texts import grade_texts
from training import corpus
from training.baseline import KeywordJudge
from training.score import figures


def test_figures_on_a_set_small_enough_to_count():
    labels = {"The site is down": "act", "0 of 912 sent": "act", "No error today": "fyi", "Report sent": "fyi"}
    rows = [{"text": text, "grade": grade} for text, grade in labels.items()]
    rows.append({"text": "One upload failed", "grade": "watch", "also_ok": ["act"]})
    found = figures(rows, grade_texts([row["text"] for row in rows], KeywordJudge()))
    assert found["Accuracy"] == "60.0% (3/5)"
    assert found["act buried"] == found["Harmless called act"] == "50.0% (1/2)"
    assert found["Claimed urgency read right"] == "no cases"


def test_the_corpus_has_five_thousand_distinct_cards():
    texts = {row["text"] for path in corpus.CORPUS.glob("*.jsonl") for row in corpus.read_rows(path)}
    assert len(texts) >= 5000
