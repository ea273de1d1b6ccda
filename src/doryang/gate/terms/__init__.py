"""What a change is held to: the baseline on record, its terms and its acceptances."""
