from asr.data import write_srt


def test_cues_break_at_pauses(tmp_path):
    write_srt(
        [("سلام", 0.5, 0.9), ("علی", 1.0, 1.2), ("خوبی", 3661.0, 3661.25)], tmp_path / "a.srt"
    )
    assert (tmp_path / "a.srt").read_text("utf-8") == (
        "1\n00:00:00,500 --> 00:00:01,500\nسلام علی\n\n2\n01:01:01,000 --> 01:01:01,550\nخوبی\n\n"
    )


def test_unbroken_speech_gives_short_cues_that_do_not_overlap(tmp_path):
    write_srt([("word", step / 4, step / 4 + 0.2) for step in range(100)], tmp_path / "a.srt")
    cues = [cue.split("\n") for cue in (tmp_path / "a.srt").read_text().strip().split("\n\n")]
    times = [time for cue in cues for time in cue[1].split(" --> ")]
    assert times == sorted(times)
    assert max(len(cue[2]) for cue in cues) <= 42
    assert sum(len(cue[2].split()) for cue in cues) == 100
