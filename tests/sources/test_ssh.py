import gzip
import json
import os
import random
import shutil
import subprocess
import time
import uuid

import pytest
from source_checks import files_of, lines_of, span_lines, until
from ssh_server import script

from agentsight_tui.loaders.problems import InputError
from agentsight_tui.loaders.sources.feed import Window
from agentsight_tui.loaders.sources.feeds import open_feed

PADDING = "." * 5000
LARGE = span_lines(0, 1000, PADDING)
INCOMPRESSIBLE = b"".join(span_lines(line, 1, random.Random(line).randbytes(2500).hex()) for line in range(1000))


def copied(feed):
    until(lambda: feed.state().ended)
    assert feed.state().problems == ()
    return {feed.label(path): path.read_bytes() for path in files_of(feed.folder)}


def shows(feed, content):
    until(lambda: len(lines_of(feed.folder)) >= content.count(b"\n") and feed.state().caught_up)
    until(lambda: all(path.read_bytes()[-1:] in b"\n" for path in files_of(feed.folder)))
    assert lines_of(feed.folder) == sorted(content.splitlines())


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def disconnect(sshd, feed):
    sshd.relay.allowance = 0
    until(lambda: feed.state().notice)


def test_a_folder_is_copied_with_its_layout_and_labelled_as_on_the_host(home, start_feed):
    (home / "traces/deep").mkdir(parents=True)
    (home / "traces/a.jsonl").write_bytes(span_lines(0, 3))
    (home / "traces/deep/b.binpb").write_bytes(binary := bytes(range(256)) * 40)
    (home / "traces/empty").touch()
    feed = start_feed("prod:traces")
    expected = {"a.jsonl": span_lines(0, 3), "deep/b.binpb": binary, "empty": b""}
    assert copied(feed) == {f"prod:traces/{name}": content for name, content in expected.items()}
    assert (feed.folder / "deep/b.binpb").exists()


@pytest.mark.parametrize("source", ["prod:{home}/a.jsonl", "prod:~/a.jsonl", "jumped:a.jsonl", "prod:link.jsonl"])
def test_a_named_file_is_copied_alone(home, start_feed, source):
    source = source.format(home=home)
    (home / "a.jsonl").write_bytes(span_lines(0, 2))
    (home / "a.jsonl.1").write_bytes(span_lines(5, 1))
    (home / "link.jsonl").symlink_to("a.jsonl")
    assert copied(start_feed(source)) == {source: span_lines(0, 2)}


def test_a_pattern_selects_the_files_that_match(home, start_feed):
    for name in ("a.jsonl", "b.jsonl", "c.txt"):
        (home / name).write_bytes(span_lines(0, 1))
    assert list(copied(start_feed("prod:*.jsonl"))) == ["prod:a.jsonl", "prod:b.jsonl"]


def test_names_are_never_options_or_shell_code(home, start_feed):
    folder = "-x $(touch ran) 'é\""
    names = ["--help", "`touch ran`", "a'; touch ran; '", "new\nline", "back\\slash *", os.fsdecode(b"\xff"), "n" * 255]
    (home / folder).mkdir()
    for number, name in enumerate(names):
        (home / folder / name).write_bytes(span_lines(number, 1))
    expected = {f"prod:{folder}/{name}": span_lines(number, 1) for number, name in enumerate(names)}
    assert copied(start_feed(f"prod:{folder}")) == expected
    assert list(copied(start_feed(f"prod:{folder}/back\\slash *"))) == [f"prod:{folder}/back\\slash *"]
    assert not list(home.rglob("ran"))


def test_a_name_that_the_host_reports_cannot_lead_out_of_the_copy(home, sshd, tmp_path, start_feed):
    (home / "a/b").mkdir(parents=True)
    (home / "outside").write_bytes(span_lines(0, 1))
    script(tmp_path / "tools/find", 'while [ "$1" != -exec ]; do shift; done; "$2" "$3" "$4" "$5" ./a/b/../../outside')
    sshd.log_in_to(home, f"{tmp_path}/tools:{os.defpath}")
    feed = start_feed("prod:a/b")
    assert list(copied(feed).values()) == [span_lines(0, 1)]
    assert files_of(feed.folder) == [feed.folder / "outside"]


@pytest.mark.parametrize("source", ["-oProxyCommand=x:a", "me@-x:a", "$(id):a", "a b:c", "a;b@prod:c", "./prod:a"])
def test_what_could_be_an_option_or_shell_code_is_no_host(source):
    assert open_feed(source, follow=False, window=Window()) is None


def test_an_existing_local_path_with_a_colon_stays_local(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run-10:30.jsonl").touch()
    assert open_feed("run-10:30.jsonl", follow=False, window=Window()) is None


@pytest.mark.parametrize(
    ("source", "message"),
    [("prod:nope", "prod:nope: no such file or folder"), ("stranger:.", "Host key verification failed")],
)
def test_a_source_that_cannot_be_opened_says_why_and_leaves_nothing(home, source, message):
    feed = open_feed(source, follow=True, window=Window())
    with pytest.raises(InputError, match=message):
        feed.start()
    assert not feed.folder.parent.exists()


def pieces(feed):
    until(lambda: feed.state().ended)
    return sorted(files_of(feed.folder), key=feed.first_line)


def test_a_large_file_comes_end_first_in_whole_lines_that_keep_their_numbers(home, start_feed):
    (home / "big.jsonl").write_bytes(LARGE)
    (home / "older.jsonl").write_bytes(span_lines(2000, 1))
    os.utime(home / "older.jsonl", (1000, 1000))
    feed = start_feed("prod:")
    parts = [path for path in pieces(feed) if feed.label(path) == "prod:big.jsonl"]
    assert len(parts) > 1
    assert b"".join(path.read_bytes() for path in parts) == LARGE
    for path in parts:
        assert path.read_bytes().startswith(span_lines(feed.first_line(path) - 1, 1, PADDING))
    written = [path.stat().st_mtime_ns for path in [feed.folder / "older.jsonl", *parts]]
    assert written == sorted(written, reverse=True)
    assert parts[-1].name == "big.jsonl"  # the first copy to be made keeps the name


def test_lines_longer_than_a_piece_are_not_split(home, start_feed):
    lines = [span_lines(0, 1, "." * (3 << 20)), span_lines(1, 1, "." * (2 << 20)), span_lines(2, 1).rstrip()]
    (home / "big.jsonl").write_bytes(b"".join(lines))
    assert [path.read_bytes() for path in pieces(start_feed("prod:big.jsonl"))] == lines


def test_the_files_that_a_log_refers_to_come_before_it(home, start_feed):
    (home / "session/tool-results").mkdir(parents=True)
    for time_, name in enumerate(["session/tool-results/a.txt", "other.jsonl", "session.jsonl"]):
        (home / name).write_text(name)
        os.utime(home / name, (time_, time_))
    copied(feed := start_feed("prod:"))
    assert [path.name for path in feed._mirror.origins] == ["a.txt", "session.jsonl", "other.jsonl"]


@pytest.mark.parametrize("times", [(1, 2, 3), (1, 3, 2), (2, 3, 1), (3, 1, 2)])
def test_a_log_comes_after_the_one_that_it_was_forked_from(home, start_feed, times):
    ids = [str(uuid.UUID(int=number)) for number in range(3)]
    for parent, own, time_ in zip([None, *ids], ids, times, strict=False):
        (home / f"log-{own}.jsonl").write_text(json.dumps({"id": own, "parent": parent}))
        os.utime(home / f"log-{own}.jsonl", (time_, time_))
    copied(feed := start_feed("prod:"))
    assert [path.name for path in feed._mirror.origins] == [f"log-{own}.jsonl" for own in ids]


@pytest.mark.parametrize(
    "content",
    [
        lambda: json.dumps([json.loads(line) for line in LARGE.splitlines()], indent=1).encode(),
        lambda: b"".join(json.dumps(json.loads(line), indent=1).encode() + b"\n" for line in LARGE.splitlines()),
        lambda: gzip.compress(LARGE, compresslevel=0),
        lambda: LARGE.decode().encode("utf-16"),
        lambda: (json.dumps({"role": "user", "content": PADDING}).encode() + b"\n") * 1000,
    ],
    ids=["array", "pretty-printed", "gzip", "utf-16", "messages"],
)
def test_a_large_file_whose_lines_need_each_other_is_copied_whole(home, start_feed, content):
    (home / "big").write_bytes(data := content())
    assert [path.read_bytes() for path in pieces(start_feed("prod:big"))] == [data]


def test_large_files_that_are_no_traces_or_far_older_than_the_window_stay_on_the_host(home, start_feed):
    (home / "core").write_bytes(b"\x7fELF" + random.Random(1).randbytes(5 << 20))
    (home / "old.jsonl").write_bytes(LARGE)
    os.utime(home / "old.jsonl", (1000, 1000))
    sizes = {label: len(data) for label, data in copied(start_feed("prod:", since_ns=time.time_ns())).items()}
    assert sizes == {"prod:core": 128 << 10}


def test_appends_and_files_that_appear_later_are_followed(home, start_feed):
    feed = start_feed("prod:", follow=True)
    shows(feed, b"")
    (home / "new").mkdir()
    append(home / "new/a.jsonl", span_lines(0, 2)[:-20])
    until(lambda: len(lines_of(feed.folder)) == 2)
    append(home / "new/a.jsonl", span_lines(0, 2)[-20:] + span_lines(2, 50))
    shows(feed, span_lines(0, 52))
    assert len(files_of(feed.folder)) == 1


@pytest.mark.parametrize(("source", "backup"), [("prod:", "a.jsonl.1"), ("prod:a.jsonl", "saved")])
def test_rotation_is_followed_in_both_the_old_file_and_the_new(home, start_feed, source, backup):
    append(home / "a.jsonl", span_lines(0, 2))
    feed = start_feed(source, follow=True)
    shows(feed, span_lines(0, 2))
    (home / "a.jsonl").rename(home / backup)
    append(home / backup, span_lines(2, 1))
    append(home / "a.jsonl", span_lines(3, 1))
    shows(feed, span_lines(0, 4))


@pytest.mark.parametrize("count", [1, 20])
def test_a_file_that_starts_again_is_read_again_even_if_it_has_outgrown_the_copy(home, sshd, start_feed, count):
    append(home / "a.jsonl", span_lines(10, 5))
    feed = start_feed("prod:a.jsonl", follow=True)
    shows(feed, span_lines(10, 5))
    disconnect(sshd, feed)
    (home / "a.jsonl").write_bytes(span_lines(15, count))
    sshd.relay.allowance = float("inf")
    shows(feed, span_lines(10, 5 + count))


def test_what_was_written_and_rotated_away_while_disconnected_is_not_lost(home, sshd, start_feed):
    append(home / "a.jsonl", span_lines(0, 1))
    append(home / "a.jsonl.9", span_lines(99, 1))
    os.utime(home / "a.jsonl.9", (1000, 1000))
    feed = start_feed("prod:a.jsonl", follow=True)
    shows(feed, span_lines(0, 1))
    disconnect(sshd, feed)
    assert feed.state().notice.startswith("prod: reconnecting")
    for number, backup in enumerate(["a.jsonl.2", "a.jsonl.1", "a-2026-03-04T10-00-00.000-size.jsonl"], 1):
        append(home / "a.jsonl", span_lines(number, 1))
        (home / "a.jsonl").rename(home / backup)
    append(home / "a.jsonl", span_lines(4, 1))
    append(home / "a-2.jsonl", span_lines(98, 1))
    sshd.relay.allowance = float("inf")
    shows(feed, span_lines(0, 5))
    until(lambda: feed.state().notice is None)


def test_a_connection_that_drops_in_mid_copy_resumes_with_nothing_lost_or_doubled(home, sshd, start_feed):
    (home / "big.jsonl").write_bytes(INCOMPRESSIBLE)
    sshd.relay.allowance = 1_200_000
    feed = start_feed("prod:big.jsonl")
    until(lambda: feed.state().notice)
    assert 0 < len(lines_of(feed.folder)) < 1000
    sshd.relay.allowance = float("inf")
    assert b"".join(path.read_bytes() for path in pieces(feed)) == INCOMPRESSIBLE
    assert (feed.state().notice, feed.state().problems) == (None, ())


@pytest.mark.parametrize(
    ("spoil", "fate"), [(os.unlink, "removed"), (lambda path: os.truncate(path, 0), "overwritten")]
)
def test_what_vanishes_from_the_host_before_it_is_copied_is_reported(home, sshd, start_feed, spoil, fate):
    (home / "big.jsonl").write_bytes(INCOMPRESSIBLE)
    sshd.relay.allowance = 1_200_000
    feed = start_feed("prod:big.jsonl", follow=True)
    until(lambda: feed.state().notice)
    spoil(home / "big.jsonl")
    sshd.relay.allowance = float("inf")
    [problem] = until(lambda: feed.state().problems)
    lost = len(INCOMPRESSIBLE) - sum(path.stat().st_size for path in files_of(feed.folder))
    assert str(problem) == f"prod:big.jsonl: {fate} on the host before {lost:,} of its bytes were copied"


def test_a_file_that_cannot_be_read_is_reported_and_the_rest_is_copied(home, sshd, tmp_path, start_feed):
    for name in ("open", "secret"):
        append(home / name, span_lines(0, 1))
    # Permissions do not bind root, so the refusal is the tool's.
    script(tmp_path / "tools/dd", f'case $1 in *secret) exit 1;; esac; exec {shutil.which("dd")} "$@"')
    sshd.log_in_to(home, f"{tmp_path}/tools:{os.defpath}")
    feed = start_feed("prod:")
    assert [feed.label(path) for path in pieces(feed)] == ["prod:open"]
    assert list(map(str, feed.state().problems)) == ["prod:secret: cannot be read; check its permissions"]


def busybox_tools(folder):
    if not (busybox := shutil.which("busybox")):
        pytest.skip("needs busybox")
    folder.mkdir()
    subprocess.run([busybox, "--install", "-s", folder], check=True)
    return folder


def tools_with_bsd_stat(folder):
    """A stand-in that takes BSD's flag and fields alone."""
    fields = "s/%Xp %z %m %N/%f %s %Y %n/"
    run = f'exec {shutil.which("stat")} -L -c "$format" "$@"'
    script(folder / "stat", f'[ "$2" = -f ] || exit 1; format=$(echo "$3" | sed "{fields}"); shift 3; {run}')
    return f"{folder}:{os.defpath}"


@pytest.mark.parametrize("tools", [busybox_tools, tools_with_bsd_stat])
def test_other_families_of_tools_give_the_same_copy(home, sshd, tmp_path, start_feed, tools):
    sshd.log_in_to(home, tools(tmp_path / "tools"))
    (home / "é 1.jsonl").write_bytes(LARGE)
    for source in ("prod:", "prod:é 1.jsonl"):
        parts = pieces(start_feed(source))
        assert len(parts) > 1
        assert b"".join(path.read_bytes() for path in parts) == LARGE
