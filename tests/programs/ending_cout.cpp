// Linked into a program, leaves a line in the buffer that std::cout has once it is apart from stdio.
#include <iostream>

static const struct Greeting {
    Greeting() {
        std::ios::sync_with_stdio(false);
        std::cout << "cout\n";
    }
} greeting;
