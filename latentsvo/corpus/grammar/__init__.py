"""From labelled trees to clauses: `labels` says what each label means, and `_clauses` applies the rules."""
