"""The anaphora penalty: pronouns checked for agreement and binding."""
