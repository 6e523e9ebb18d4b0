"""What every step uses: bit masks, terms, a hash table and the options."""
