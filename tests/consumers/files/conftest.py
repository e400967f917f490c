import pytest

from newsfold.consumers.files.read import Reader
from newsfold.consumers.files.settings import FileSettings
from newsfold.stream.articles.settings import InputSettings


@pytest.fixture
def read(tmp_path):
    """Saves a file, or a dict of them as a folder, and gives its articles and their reader."""

    def read(name, content, **settings):
        files = {f"{name}/{file}": data for file, data in content.items()} if type(content) is dict else {name: content}
        for file, data in files.items():
            (tmp_path / file).parent.mkdir(exist_ok=True)
            (tmp_path / file).write_bytes(data if isinstance(data, bytes) else data.encode())
        inputs = {key: settings.pop(key) for key in InputSettings.__struct_fields__ if key in settings}
        reader = Reader([str(tmp_path / name)], InputSettings(**inputs), FileSettings(**settings))
        return [article for batch in reader.batches(100) for article in batch], reader

    return read
