"""What writing does to the user's files: their modes, owners and links, on a full disk too."""

import json
import os
import shutil
import stat
import subprocess

import pytest

from harness import Kernel, built_program, installed_prefix

# Each writes src/NAME.npy. The second of each pair is in the file afterwards.
WRITERS = {
    "save": ("%save x src/{}.npy", b"NUMPY"),
    "writefile": ("%%writefile src/{}.npy\nnew text", b"new text"),
    "append": ("%%writefile -a src/{}.npy\nnew text", b"new text"),
    "cuda": ("%%cuda --name {}.npy\nnew text", b"new text"),
}
NOBODY = 65534


@pytest.fixture(scope="module")
def user_kernel(simulated, tmp_path_factory):
    """A kernel that permissions bind, even when the tests run as root. `full` is as in unit/full_disk.c."""
    folder = tmp_path_factory.mktemp("user")
    spec = json.loads((installed_prefix() / "share/jupyter/kernels/warpbook/kernel.json").read_text())
    spec["argv"][0] = str(installed_prefix() / "bin/warpbook")
    if os.geteuid() == 0:
        dropped = "-dac_override,-dac_read_search,-fowner,-chown"
        spec["argv"][:0] = ["setpriv", f"--bounding-set={dropped}", f"--inh-caps={dropped}"]
        if not shutil.which("setpriv") or subprocess.run([*spec["argv"][:3], "true"], check=False).returncode:
            pytest.skip("root needs setpriv to give up its privileges")
    (folder / "kernels/warpbook").mkdir(parents=True)
    (folder / "kernels/warpbook/kernel.json").write_text(json.dumps(spec))
    env = {"LD_PRELOAD": built_program("libfull_disk.so"), "FULL_DISK": folder / "full"}
    started = Kernel(folder, env=env, kernels_dir=folder / "kernels")
    started.ok("%buffer x int[1] = 7")
    yield started
    started.close()


@pytest.fixture
def folder(user_kernel):
    """The folder src, with a.npy in it."""
    path = user_kernel.cwd / "src"
    path.mkdir()
    (path / "a.npy").write_text("old\n")
    yield path
    (user_kernel.cwd / "full").unlink(missing_ok=True)
    path.chmod(0o755)
    shutil.rmtree(path)


@pytest.fixture(params=WRITERS)
def writer(request):
    return WRITERS[request.param]


@pytest.mark.parametrize("mode", [0o600, 0o755, 0o666])
def test_the_mode_stays(user_kernel, folder, writer, mode):
    (folder / "a.npy").chmod(mode)
    user_kernel.ok(writer[0].format("a"))
    assert stat.S_IMODE((folder / "a.npy").stat().st_mode) == mode
    assert writer[1] in (folder / "a.npy").read_bytes()
    assert os.listdir(folder) == ["a.npy"]


def test_a_new_file_has_the_usual_mode(user_kernel, folder, writer):
    user_kernel.ok(writer[0].format("n" * 251))
    assert (folder / ("n" * 251 + ".npy")).stat().st_mode == (folder / "a.npy").stat().st_mode


@pytest.mark.parametrize("target", ["a.npy", "absent.npy"])
def test_symbolic_links_stay(user_kernel, folder, writer, target):
    (folder / "first.npy").symlink_to("second.npy")
    (folder / "second.npy").symlink_to(folder / target)
    user_kernel.ok(writer[0].format("first"))
    assert (folder / "first.npy").is_symlink()
    assert (folder / "second.npy").is_symlink()
    assert writer[1] in (folder / target).read_bytes()


def test_a_loop_of_links_is_refused(user_kernel, folder, writer):
    (folder / "loop.npy").symlink_to("loop.npy")
    assert "symbolic links" in user_kernel.fails(writer[0].format("loop"), "UsageError").error.text
    assert (folder / "loop.npy").is_symlink()


def test_hard_links_stay(user_kernel, folder, writer):
    (folder / "a.npy").write_text("old\n" * 100)
    os.link(folder / "a.npy", folder / "b.npy")
    user_kernel.ok(writer[0].format("a"))
    content = (folder / "b.npy").read_bytes()
    assert writer[1] in content
    assert (b"old" in content) == (" -a " in writer[0])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_another_owner_stays(user_kernel, folder, writer):
    (folder / "a.npy").chmod(0o666)
    os.chown(folder / "a.npy", NOBODY, NOBODY)
    user_kernel.ok(writer[0].format("a"))
    assert ((folder / "a.npy").stat().st_uid, (folder / "a.npy").stat().st_gid) == (NOBODY, NOBODY)
    assert writer[1] in (folder / "a.npy").read_bytes()


def test_extended_attributes_stay(user_kernel, folder, writer):
    try:
        os.setxattr(folder / "a.npy", "user.origin", b"camera")
    except OSError:
        pytest.skip("needs a file system with extended attributes")
    user_kernel.ok(writer[0].format("a"))
    assert os.getxattr(folder / "a.npy", "user.origin") == b"camera"


def test_a_read_only_file_is_refused(user_kernel, folder, writer):
    (folder / "a.npy").chmod(0o444)
    assert "src/a.npy: Permission denied" in user_kernel.fails(writer[0].format("a"), "UsageError").error.text
    assert (folder / "a.npy").read_text() == "old\n"


def test_a_read_only_folder_takes_no_new_file_but_its_files_can_be_written(user_kernel, folder, writer):
    folder.chmod(0o555)
    assert "Permission denied" in user_kernel.fails(writer[0].format("b"), "UsageError").error.text
    user_kernel.ok(writer[0].format("a"))
    assert writer[1] in (folder / "a.npy").read_bytes()


@pytest.mark.parametrize("is_linked", [False, True])
def test_a_full_disk_leaves_the_file_whole(user_kernel, folder, writer, is_linked):
    if is_linked:
        os.link(folder / "a.npy", folder / "b.npy")
    names = os.listdir(folder)
    (user_kernel.cwd / "full").symlink_to(folder)
    for name in ("a", "new"):
        assert "No space left" in user_kernel.fails(writer[0].format(name), "UsageError").error.text
    assert (folder / "a.npy").read_text() == "old\n"
    assert os.listdir(folder) == names


def test_a_pipe_is_refused(user_kernel, folder, writer):
    os.mkfifo(folder / "pipe.npy")
    assert "not an ordinary file" in user_kernel.fails(writer[0].format("pipe"), "UsageError").error.text


def test_an_empty_cell_wipes_out_nothing(user_kernel, folder):
    user_kernel.fails("%%cuda --name a.npy\n", "UsageError")
    assert (folder / "a.npy").read_text() == "old\n"


def test_an_export_stops_at_a_read_only_file(user_kernel, folder):
    user_kernel.ok("%export src")
    (folder / "notebook.cuh").chmod(0o444)
    before = (folder / "main.cu").read_text()
    user_kernel.ok("int twice(int n) { return 2 * n; }\ntwice(1);")
    assert "notebook.cuh is read-only" in user_kernel.fails("%export src", "UsageError").error.text
    assert (folder / "main.cu").read_text() == before
