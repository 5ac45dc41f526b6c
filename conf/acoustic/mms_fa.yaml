# Meta's MMS with its Persian adapter. Its licence is non-commercial.
defaults:
  - /schema/HuggingFace@_here_
  - _self_

name: facebook/mms-1b-all
adapter: fas
