"""Synthesise the demo's clips from its first spoken sentences. Needs espeak-ng."""

import io
import json
import subprocess
from pathlib import Path

import soundfile
import torch
from torchaudio.functional import resample

DEMO = Path(__file__).parents[2] / "persenrich" / "data" / "demo"
CLIPS = 7
RATE = 16_000


def synthesise(sentence: str) -> torch.Tensor:
    command = ["espeak-ng", "-v", "fa", "-s", "140", "--stdout", sentence]
    wave = subprocess.run(command, check=True, capture_output=True).stdout
    samples, rate = soundfile.read(io.BytesIO(wave), dtype="float32")
    return resample(torch.from_numpy(samples), rate, RATE)


def main() -> None:
    sentences = (DEMO / "spoken.txt").read_text(encoding="utf-8").splitlines()[:CLIPS]
    rows = []
    for number, sentence in enumerate(sentences, 1):
        samples, name = synthesise(sentence), f"synthetic_{number:02}.flac"
        soundfile.write(DEMO / name, samples.numpy(), RATE)
        rows.append({"audio_filepath": name, "duration": len(samples) / RATE, "text": sentence})
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (DEMO / "synthetic_speech.jsonl").write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    main()
