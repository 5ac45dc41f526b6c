# @package _global_
speech_dev: null  # transcribed speech on which each LM's decoder weights are tuned
adapt: null  # recordings of your field, with no transcripts, to adapt the LM to
detect_speech: true  # hear no words in the music, noise and silence of audio= and adapt=
hotwords: null  # a file of words to favour, such as names, one on each line
half_space: auto  # what the acoustic model writes for one: keep, space or join
