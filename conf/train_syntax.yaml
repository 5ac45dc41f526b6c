# Train the tagger, chunker and parser on a treebank, and print their accuracy.
#
#   persenrich train syntax treebanks=train.conllu dev=dev.conllu out=parser.npz
#
# Use the model with parser.path=parser.npz. --cfg lists the settings under network.
defaults:
  - schema/Command@_here_
  - _self_
  - experiment: null

treebanks: ???  # CoNLL-U or CoNLL-X; the model parses as these do
out: ???  # the model's .npz file
dev: null  # treebanks to measure accuracy on; without them a tenth is held out
informal_treebanks: null  # the model parses sentences that look like these as they do
other_treebanks: null  # in other conventions; a .tsv has a word and its UPOS on each line
marked: null  # vowel-marked text that gives Ezafe for the sentences it has
text: null  # raw text, which a teacher labels for the model to learn from
informal_text: null  # the same, labelled as informal_treebanks would be
encoder: null  # a BERT-like model for the teacher to read; needs the speech extra
bfloat16: false  # for the encoder; quicker only on a processor that has it
encoding: utf-8  # of all these files
