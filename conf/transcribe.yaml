# Transcribe audio, and write the input's rows with pred_text added.
#
#   persenrich transcribe audio=clips/ acoustic=compact corpus=formal.txt out=clips.jsonl
#   persenrich transcribe audio=talk.mp3 lm=external lm.path=model.arpa out=talk.srt
#   ffmpeg -i talk.mp4 -f wav - | persenrich transcribe audio=-
#
# With no corpus=, the default is lm=ready. Raw samples in a pipe need pipe.rate=16000 or the like;
# --cfg lists the other settings under pipe.
defaults:
  - schema/Command@_here_
  - keys/speech
  - keys/lm
  - keys/reading
  - keys/cache
  - lm: enriched
  - acoustic: xlsr53_fa
  - decoder: pyctcdecode
  - parser: builtin
  - parallel: local
  - _self_

audio: ???  # audio files, folders or manifests; or a pipe, such as - for standard input
out: "-"  # a .jsonl file, bare lines in a .txt, an .srt or .vtt for one recording, or standard output
word_times: false  # add each word's start and end, in seconds, and its confidence
nbest: 1  # above 1, add this many hypotheses with their acoustic and LM scores
pipe:
  step: 3.0  # seconds of unbroken speech between runs of the acoustic model; less is sooner, and dearer
  rate: null  # of raw samples, which have no header
  encoding: s16le  # of raw samples: s16le, s16be, s24le, s32le, f32le, mulaw or alaw
  channels: 1  # of raw samples
