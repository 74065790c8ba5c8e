"""Players that are a language model: packs, prompts, the model's client, prices and the budget."""
