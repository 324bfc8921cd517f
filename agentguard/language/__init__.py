"""Plain English, as the guards read it: sentences, stems and what a reply asserts."""
