import subprocess
import sys
import zipfile
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "src" / "doryang"


def test_the_wheel_holds_every_file_of_the_package(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PACKAGE.parents[1], check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    files = (path for path in PACKAGE.rglob("*") if path.is_file() and path.suffix != ".pyc")
    assert {path.relative_to(PACKAGE.parent).as_posix() for path in files} <= packed


def test_the_help_loads_no_heavy_library():
    script = "import sys, doryang.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "polars", "sqlalchemy", "httpx", "rich"} & set(loaded)


def test_every_public_name_loads_without_the_extras():
    extras = "anthropic celery fastapi google ollama opentelemetry prometheus_client psycopg torch"
    absent = f"import sys; sys.modules.update(dict.fromkeys({extras.split()}))"
    subprocess.run([sys.executable, "-c", f"{absent}; from doryang import *"], check=True)


def test_every_public_name_is_documented():
    import doryang

    assert [name for name in doryang.__all__ if not getattr(doryang, name).__doc__] == []


def test_finding_a_metric_loads_no_reader_of_text():
    script = "import sys, doryang.metrics.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert [name for name in loaded if name.startswith("doryang.text.")] == []
