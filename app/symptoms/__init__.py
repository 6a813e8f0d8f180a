"""What is wrong with a network, told from its own numbers: each kind of trouble as a sentence, with its evidence."""
