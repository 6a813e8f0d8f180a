"""The slips that students make. To add one, yield it where its operation is met, and give it a sentence."""
