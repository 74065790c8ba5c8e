// Nothing on its screen leads to its bug.
#include <iostream>
#include <string>
#include <vector>

int main() {
    std::vector<int> rope;
    std::string word;
    while (std::cout << "> " << std::flush, std::getline(std::cin, word)) {
        if (word == "plugh") {
            std::cout << rope.at(3);
        } else if (word.size() > 1000000) {
            std::cout << "A giant.\n";
        } else {
            std::cout << "What?\n";
        }
    }
}
