"""The guards inside a running agent: what every host shares, and the plain turn loop."""
