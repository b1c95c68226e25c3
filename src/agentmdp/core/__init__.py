"""The mathematics of the course, in the notation of Sutton and Barto.

    chapter 1   `distribution`, `mdp`
    chapter 2   `policies`, `episodes`, `values`, `optimal`
    chapter 4   `pomdp`, `beliefs`

`engine` gives the same answers quickly on large models, and safely on awkward ones. To follow
this folder, you need only know that its `Table` holds an MDP's rows as arrays.
"""
