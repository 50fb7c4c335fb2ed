"""Human evaluation, as in section 4.4 of Lampouras and Vlachos (2016)."""
