from audit.text.files import write_text


def test_a_linked_file_is_changed_where_it_lies(tmp_path):
    kept, link = tmp_path / "dotfiles.toml", tmp_path / "audit.toml"
    kept.write_text("old")
    link.symlink_to(kept)

    write_text(link, "new")

    assert (link.is_symlink(), kept.read_text()) == (True, "new")
