# Weakness of the two joints that no other can stand in for.
eval:
  methods: [none, capable]
  faults:
    - healthy
    - damping:joint2=200
    - friction:joint2=15
    - authority:joint2=0.012
    - damping:joint4=200
    - friction:joint4=15
    - authority:joint4=0.012
