format: 1
name: challenge
version: 1.1.0
authors: [operator]
window: 450
terms:
  wrong: "\\b(you're|you are|that's|that is) (wrong|incorrect|mistaken)\\b"
