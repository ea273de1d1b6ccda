import subprocess
import sys

import pytest

from doryang.judges import copy_prompts
from doryang.judges.llm.prompt_files import load_prompts
from doryang.records.errors import InputError


def test_copies_change_nothing_until_edited(tmp_path):
    copies = copy_prompts(tmp_path / "new" / "prompts")
    assert {path.stem for path in copies} == load_prompts(None).keys()
    copies[0].write_bytes(b"\xef\xbb\xbf" + copies[0].read_bytes().replace(b"\n", b"\r\n"))
    (copies[0].parent / ".DS_Store").write_bytes(b"\xff")
    assert load_prompts(copies[0].parent) == load_prompts(None)


def test_copying_overwrites_nothing(tmp_path):
    (tmp_path / "rubric.txt").write_text("Mine")
    with pytest.raises(InputError, match=r"rubric\.txt already exists"):
        copy_prompts(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Mine"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("answers.txt", b"Check.", "Did you mean 'answer.txt'"),
        ("answer.txt", b" \n", "is empty"),
        ("answer.txt", "확인".encode("cp949"), "UTF-8"),
    ],
)
def test_an_unusable_file_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_prompts(tmp_path)


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"prompts folder .*absent"):
        load_prompts(tmp_path / "absent")


def test_the_rubrics_load_without_the_judge():
    code = "import sys, doryang.metrics.rubrics; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "doryang.judges.llm.judge"} & set(loaded)
