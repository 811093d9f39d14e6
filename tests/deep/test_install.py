"""Setting the deep reader up: from a hub on loopback, from a folder, and when either lets it down."""

import pytest

from audit.judge import ModelUnavailable
from audit.judge.deep.reader import Extractor
from audit.progress import Progress


def test_it_says_the_size_first_and_downloads_only_the_pinned_layers(tiny, cache_of, hub):
    cache, said = cache_of(), []
    needed = sum(map(len, tiny.files.values())) - len(b"header") - len(b"unneeded layers")
    assert (cache.installed, cache.download_bytes) == (False, needed)

    class Listener(Progress):
        def note(self, text):
            said.append((hub.sent, text))

    cache.install(Listener())
    cache.install(Listener())

    assert [(sent, "downloads 0.0 GB" in text) for sent, text in said] == [(0, True)]
    assert (cache.installed, cache.download_bytes, hub.sent) == (True, 0, needed)
    assert hub.paths == {f"/test/tiny/resolve/{tiny.checkpoint.revision}/{name}" for name in tiny.files}
    assert not list(cache.folder.glob("*.part"))


def test_a_broken_download_goes_on_from_the_byte_where_it_stopped(cache_of, hub):
    cache = cache_of()
    needed = cache.download_bytes
    hub.allowance = needed // 2
    with pytest.raises(ModelUnavailable, match=r"could not be downloaded.*goes on where it stopped"):
        cache.install(Progress())
    assert (cache.installed, cache.download_bytes) == (False, needed - needed // 2)

    hub.allowance = 10**9
    cache.install(Progress())

    assert hub.sent == needed
    assert Extractor(cache).features("It works")


def test_altered_bytes_are_refused_and_fetched_again(tiny, cache_of, hub):
    hub.files["model.safetensors"] = tiny.files["model.safetensors"][::-1]
    with pytest.raises(ModelUnavailable, match="belongs to another model"):
        cache_of().install(Progress())
    hub.files = tiny.files
    cache_of().install(Progress())
    assert cache_of().installed


def test_a_hub_without_ranges_is_named_with_the_way_round_it(cache_of, hub):
    hub.ranges = False
    with pytest.raises(ModelUnavailable, match=r"does not serve parts of files.*model_dir"):
        cache_of().install(Progress())


def test_a_folder_needs_no_download(cache_of, model_dir, hub):
    assert cache_of(model_dir).download_bytes == 0
    cache_of(model_dir).install(Progress())
    assert (cache_of().installed, hub.sent) == (True, 0)


def test_a_folder_of_another_model_is_passed_over(tiny, cache_of, model_dir, hub):
    (model_dir / tiny.checkpoint.words.file).unlink()
    (model_dir / tiny.checkpoint.vocabulary.file).write_text("{}")
    cache_of(model_dir).install(Progress())
    assert cache_of().installed


def test_half_a_file_in_the_folder_is_named(tiny, cache_of, model_dir):
    (model_dir / "model.safetensors").write_bytes(tiny.files["model.safetensors"][:500_000])
    with pytest.raises(ModelUnavailable, match=r"model.model\.safetensors is incomplete"):
        cache_of(model_dir).install(Progress())


def test_a_cache_that_cannot_be_written_is_named(cache_of, model_dir, tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    with pytest.raises(ModelUnavailable, match="XDG_CACHE_HOME"):
        cache_of(model_dir).install(Progress())


def test_a_damaged_cache_says_what_to_delete(installed):
    installed.layers[1].with_suffix(".weights").write_bytes(b"")
    with pytest.raises(ModelUnavailable, match=f"delete {installed.folder}"):
        Extractor(installed)
