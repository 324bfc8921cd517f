"""The self-correction bench: does a card help a model to fix its wrong answers and keep its right ones?"""
