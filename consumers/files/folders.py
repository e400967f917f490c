"""Which files an argument stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from newsfold.consumers.files.input_file import FORMATS, STDIN, InputFile, suffixes
from newsfold.consumers.files.lines import harmless
from newsfold.consumers.files.settings import FileSettings
from newsfold.stream.errors import NewsfoldError

_DOCUMENTS = ("text", "html", "feed")


def find_files(name: str, settings: FileSettings) -> list[InputFile]:
    """The file that an argument names, or those under its folder whose names tell a format."""
    if name == STDIN or not os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises on some names)
        return [InputFile(name, settings)]
    found = {path: format for path in sorted(_walk(name)) if (format := FORMATS.get(suffixes(path.name)[0]))}
    if settings.format:
        chosen = [path for path, format in found.items() if format == settings.format.replace("jsonl", "json")]
    else:
        # Beside many text files, a table or a JSON file is their index, and not more articles.
        texts = sum(format == "text" for format in found.values())
        data = sum(format not in _DOCUMENTS for format in found.values())
        chosen = [path for path, format in found.items() if format in _DOCUMENTS or data > texts]
    if not chosen:
        raise NewsfoldError(harmless(f"{name}: the folder has no files of {settings.format or 'a known'} format"))
    files = [InputFile(str(path), settings, in_folder=True) for path in chosen]
    if not settings.format and (left := sorted(found.keys() - chosen)):
        files[0].notes.append(f"{name}: data files beside the texts were not read: {len(left):,}, such as {left[0]}.")
    return files


def _walk(folder: str) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise NewsfoldError(harmless(f"{error.filename}: {error.strerror}"))

    for parent, folders, files in os.walk(folder, onerror=refuse):
        # A browser saves a page's frames and scripts in a folder beside it. Excel marks an open file with ~$.
        pages = {f"{Path(file).stem}_files" for file in files if file.endswith((".html", ".htm"))}
        folders[:] = [name for name in folders if name not in pages]
        yield from (Path(parent, file) for file in files if not file.startswith((".", "~$")))
