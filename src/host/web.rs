//! What the results of Hermes's web and browser tools show to have been fetched.
