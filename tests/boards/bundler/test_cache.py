"""A kept bundle is never a stale or a damaged one."""

import pytest

from boards.bundler.cache import kept_program

PROGRAM = ({"b.mpy": b"\x00\xff", "a.txt": b"text"}, ("b", "a"))


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Returns whether it had to be made."""
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    (tmp_path / "firmware").mkdir()
    (tmp_path / "firmware/loop.py").write_text("A = 1")

    def build(choices="plane"):
        made = []
        assert kept_program(choices, lambda: made.append(1) or PROGRAM, tmp_path) == PROGRAM
        return bool(made)

    return build


def test_it_is_made_again_only_for_other_choices_or_another_source(build, tmp_path):
    assert [build(), build(), build("quad")] == [True, False, True]
    (tmp_path / "firmware/loop.py").write_text("A = 2")
    assert [build(), build()] == [True, False]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-30], lambda data: data.replace(b"text", b"test")]
)
def test_a_damaged_one_is_made_again(build, tmp_path, damage):
    build()
    (kept,) = (tmp_path / "cache/bundles").iterdir()
    kept.write_bytes(damage(kept.read_bytes()))
    assert [build(), build()] == [True, False]


def test_it_does_without_a_cache_folder(build, tmp_path):
    (tmp_path / "cache").write_text("in the way")
    assert [build(), build()] == [True, True]


def test_the_cache_stays_small(build, tmp_path):
    for number in range(70):
        build(number)
    assert len(list((tmp_path / "cache/bundles").iterdir())) == 60
