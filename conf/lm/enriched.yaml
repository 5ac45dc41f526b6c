# Weighted reorderings and colloquial forms.
defaults:
  - /schema/SpeechRecipe@_here_
