# Make the report again from stored results, of one run or of several.
#
#   persenrich report results=[out/monday,out/tuesday] out=out/both
defaults:
  - schema/Command@_here_
  - _self_

results: ???  # the out folders of earlier runs
out: null  # the folder to write to, if not that of the one run
embed_audio: false  # true puts the test recordings inside report.html
