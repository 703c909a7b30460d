"""A fishery: boats, a stock that regrows, and a ban while the stock is low."""
