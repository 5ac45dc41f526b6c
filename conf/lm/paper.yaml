# Clauses, with the verb's dependents permuted (Motavallian and Komeily 2023).
defaults:
  - /schema/PaperRecipe@_here_
