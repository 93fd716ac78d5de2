import os
import subprocess
import sys

import clismo
from clismo import cache
from clismo.native.build import engine_cache

MODEL = """
step P:
    servers = 1
    length = 2
    attend_client():
        return length
simulation M:
    steps = [P]
    client_limit = 3
    arrive(DefaultClient):
        return 1
"""
SCRIPT = f"""
import clismo, sys
print(clismo.loads({MODEL!r}).run()["M.end_time"], "numba" in sys.modules)
"""


def start(folder):
    environment = {**os.environ, "CLISMO_CACHE_DIR": str(folder), "NUMBA_DISABLE_JIT": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", SCRIPT], env=environment, text=True, **pipes)


def test_processes_that_start_together_on_a_damaged_cache_rebuild_it(tmp_path):
    (tmp_path / f"engine-{engine_cache.VERSION}.code").write_bytes(b"half a file")
    outputs = [process.communicate() for process in [start(tmp_path), start(tmp_path)]]
    assert [out for out, _ in outputs] == ["7.0 False\n"] * 2
    assert any("Compiling the simulation engine" in messages for _, messages in outputs)

    (model_code,) = tmp_path.glob("model-*")
    model_code.write_bytes(model_code.read_bytes()[:-100] + bytes(100))
    assert start(tmp_path).communicate() == ("7.0 False\n", "")


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch):
    built = engine_cache.get_engine(print, engine_cache.checked_by_default()).to_bytes()
    (tmp_path / "file").touch()
    monkeypatch.setenv("CLISMO_CACHE_DIR", str(tmp_path / "file" / "cache"))
    # As in a new process, but with a build that takes no time.
    monkeypatch.setattr(engine_cache, "_loaded", {})
    monkeypatch.setattr(engine_cache, "_build", lambda *_: built)
    messages = []
    model = clismo.loads(MODEL)
    model.compile(notify=messages.append)
    assert messages[-1].startswith(f"Cannot write to {cache.folder()}")
    assert model.run()["M.end_time"] == 7


def test_editing_a_value_or_a_comment_compiles_nothing(tmp_path, monkeypatch):
    clismo.loads(MODEL).compile()
    monkeypatch.setenv("CLISMO_CACHE_DIR", str(tmp_path))
    edited = "# slower now\n" + MODEL.replace("length = 2", "length = 5")
    assert [clismo.loads(text).run()["M.end_time"] for text in (MODEL, edited)] == [7, 16]
    assert len(list(tmp_path.iterdir())) == 1


def test_the_entries_used_longest_ago_make_room(tmp_path, monkeypatch):
    monkeypatch.setenv("CLISMO_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "MOST_ENTRIES", 4)
    (tmp_path / "notes.txt").write_text("not ours")
    for number in range(4):
        cache.write(f"model-{number}.code", bytes([number]))
        os.utime(tmp_path / f"model-{number}.code", (number, number))
    assert cache.read("model-0.code") == b"\0"
    cache.write("model-4.code", b"new")
    kept = ["model-0.code", "model-3.code", "model-4.code", "notes.txt"]
    assert sorted(path.name for path in tmp_path.iterdir()) == kept
