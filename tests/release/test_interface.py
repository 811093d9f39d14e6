"""Everything that the release offered to programs is still there. Additions are allowed."""

import re

import pytest

import audit
from tests.release import interface
from tests.release.old_home import frozen, restore

FLAGS, SHAPES, API = frozen("flags.json"), frozen("shapes.json"), frozen("api.json")


@pytest.mark.parametrize("command", FLAGS)
def test_arguments_and_flags(command):
    present = interface.flags()[command]
    for name, old in FLAGS[command].items():
        new = present[name]
        assert new["is_flag"] == old["is_flag"], name
        assert new["nargs"] in (old["nargs"], -1), name
        assert new["multiple"] >= old["multiple"], name
        assert new["required"] <= old["required"], name
        assert old["default"] in (None, new["default"]), name
        assert not new["choices"] or set() < set(old["choices"]) <= set(new["choices"]), name
    assert [name for name, new in present.items() if new["required"] and name not in FLAGS[command]] == []


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    return interface.shapes(tmp_path_factory.mktemp("shapes"))


@pytest.mark.parametrize("call", SHAPES)
def test_json_keys_and_types(shapes, call):
    present = shapes[call]
    for path, old in SHAPES[call].items():
        if path in present:
            allowed = {*old, "null", "int"} if "float" in old else {*old, "null"}
            assert old == ["null"] or set(present[path]) <= allowed, f"{path} was {old}, and is {present[path]}"
            assert "null" in old or present[path] != ["null"], f"{path} is now always null"
        elif key := re.fullmatch(r"(.*)\.[^.*\[\]]+", path):
            assert "dict" not in present.get(key[1], ()), f"{path} is gone"
    # Another model may leave a list empty, which hides its keys. That must stay the exception.
    unseen = SHAPES[call].keys() - present.keys()
    assert len(unseen) <= len(SHAPES[call]) / 6, f"Drive `{call}` so that these appear: {sorted(unseen)}"


def test_the_python_api(home):
    present = interface.api(restore(home))

    assert set(API["names"]) <= {name for name in present["names"] if hasattr(audit, name)}
    for name, old in API["signatures"].items():
        new = present["signatures"][name]
        assert {key: new.get(key) for key in old} == old
        assert all(default != "required" for key, (_, default) in new.items() if key not in old)
    assert next(iter(present["signatures"]["Result"])) == "document"
    for frame in interface.FRAMES:
        assert {key: present["columns"][frame].get(key) for key in API["columns"][frame]}.items() >= {
            (key, kind) for key, kind in API["columns"][frame].items() if kind in ("Int64", "Float64", "boolean")
        }
        assert API["columns"][frame].keys() <= present["columns"][frame].keys()
        assert set(API["empty_columns"][frame]) <= set(present["empty_columns"][frame])


def test_a_result_and_an_error(home):
    options = {"home": restore(home), "since": "2026-11-01", "until": "2026-11-08", "offline": True}
    result = audit.run(**options)

    assert result.headline == result.document["headline"]
    assert str(result.cards["at"].dt.tz) == "Europe/Berlin"
    with pytest.raises(audit.AuditError, match="Nowhere"):
        audit.run(**options, rooms=["Nowhere"])
