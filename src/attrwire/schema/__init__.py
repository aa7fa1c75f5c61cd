"""What a message is: kinds, enums, fields and oneofs, and how annotations declare them."""
