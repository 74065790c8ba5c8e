#include <chrono>
#include <iostream>
#include <random>

int main() {
    std::cout << "random_device " << std::random_device{}() << "\n"
              << "system_clock " << std::chrono::system_clock::now().time_since_epoch().count() << "\n"
              << "uptime " << std::chrono::steady_clock::now().time_since_epoch().count() << std::endl;
    return std::cin.get();
}
