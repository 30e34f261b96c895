//! `recall` and `herma recall`, on notes and servers that the tests set up.
