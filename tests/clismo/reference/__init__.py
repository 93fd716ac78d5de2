"""A plain simulator of the language, and seeded models on which the engine must agree with it.

It was written from the language's specification without sight of the engine, so that the two do
not share mistakes. Keep it so: settle a disagreement by what the documentation says.

    cd tests/clismo && python -m reference 0 500    # compares on the models of seeds 0 to 499
    python -m reference 0 500 --sparse              # the same, with one to three features each
"""
