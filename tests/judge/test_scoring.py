from audit.judge.texts import grade_texts
from training import corpus
from training.baseline import KeywordJudge
from training.score import figures


def test_figures_on_a_set_small_enough_to_count():
    labels = {"The site is down": "act", "0 of 912 sent": "act", "No error today": "fyi", "Report sent": "fyi"}
    rows = [{"text": text, "grade": grade} for text, grade in labels.items()]
    found = figures(rows, grade_texts(list(labels), KeywordJudge()))
    assert found["Accuracy"] == "50.0% (2/4)"
    assert found["act confidently called fyi or resolved"] == "50.0% (1/2)"
    assert found["Confident act precision at 5% act"] == "5.0%"
    assert found["Claimed urgency read right"] == "no cases"


def test_the_corpus_has_five_thousand_distinct_cards():
    texts = {row["text"] for path in corpus.CORPUS.glob("*.jsonl") for row in corpus.read_rows(path)}
    assert len(texts) >= 5000
