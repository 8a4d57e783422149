"""The ways to compose and compare triples. `protocol` says what a method does, and `catalog` lists them."""
