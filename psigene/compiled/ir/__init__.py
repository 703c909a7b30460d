"""The intermediate representation (IR): blocks of instructions on machine words."""
