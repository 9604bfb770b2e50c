import os

import pytest

from groundstation.client.files import text
from groundstation.errors import InputError


def test_a_byte_order_mark_and_any_line_ending_read_alike(saved):
    assert text.read_text(saved(b"\xef\xbb\xbfa\r\nb\rc\n")) == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"a\ncaf\xe9\n", "line 2: not UTF-8"), ("P,1".encode("utf-16"), "UTF-16")],
)
def test_another_encoding_is_named(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        text.read_text(saved(content))


def test_a_missing_file_a_folder_and_a_huge_file_are_refused(tmp_path, saved):
    for path in (tmp_path / "absent", tmp_path):
        with pytest.raises(InputError, match=f"cannot read .*{path.name}"):
            text.read_text(path)
    huge = saved(b"")
    os.truncate(huge, text.MAX_TEXT_BYTES + 1)
    with pytest.raises(InputError, match="limit of 16 MB"):
        text.read_text(huge)


def test_a_write_that_fails_leaves_the_old_file_and_no_other(saved):
    path = saved("old")
    with pytest.raises(InputError, match="No space left"), text.replacing(path) as file:
        file.write("new")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_a_folder_that_is_missing_or_in_the_way_is_named(tmp_path):
    for path in (tmp_path / "absent" / "a.txt", tmp_path):
        with pytest.raises(InputError, match=f"cannot write .*{path.name}"):
            text.write_text(path, "new")


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_a_write_follows_a_link_and_keeps_permissions(saved):
    path = saved("old")
    path.chmod(0o640)
    link = path.with_name("link")
    link.symlink_to(path)
    text.write_text(link, "né")
    assert link.is_symlink()
    assert (text.read_text(path), path.stat().st_mode & 0o777) == ("né", 0o640)
