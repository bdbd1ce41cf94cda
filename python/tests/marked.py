"""A marked value that comes from a variable, and the search for it in all that a job has written."""

import zipfile
from pathlib import Path

MARK = "marked-7f3a9c"


def marked_overrides(monkeypatch):
    monkeypatch.setenv("API_KEY", MARK)
    return ["+key=${env:API_KEY}", "+url=https://${key}@example.invalid"]


def unmarked_files():
    """Check that no file under the working directory has the mark, and return the names of them all."""
    files = [file for file in Path().rglob("*") if file.is_file()]
    for file in files:
        content = file.read_bytes()
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                content += b"".join(map(archive.read, archive.namelist()))
        assert MARK.encode() not in content, file
    return {file.name for file in files}
