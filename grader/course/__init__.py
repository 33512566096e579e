"""Course files, and what is made from them: cases, handouts, and proofs of fairness."""
