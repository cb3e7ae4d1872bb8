// C++ as people write it: containers, streams, virtual calls, static objects and exceptions.
// RUN: %compare-forms %s -O0
// RUN: %compare-forms %s -O2
#include <algorithm>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <typeinfo>
#include <vector>

struct Noisy {
    explicit Noisy(const char *name) noexcept : name(name)
    {
    }
    Noisy(const Noisy &) = delete;
    ~Noisy()
    {
        std::cout << "end of " << name << '\n';
    }
    const char *name;
};

static const Noisy lasting("a static object");

struct Shape {
    virtual ~Shape() = default;
    virtual double area() const = 0;
};

struct Named {
    virtual ~Named() = default;
    std::string name = "named";
};

struct Square : Shape, Named {
    explicit Square(double side) : side(side)
    {
        if (side < 0)
            throw std::domain_error("a side of " + std::to_string(side));
    }
    double area() const override
    {
        return side * side;
    }
    double side;
};

struct Disc : Shape {
    double area() const override
    {
        return 3.25;
    }
};

struct Refusal : std::runtime_error {
    explicit Refusal(int depth) : std::runtime_error("refused"), depth(depth)
    {
    }
    int depth;
};

static long descend(int depth)
{
    const std::vector<int> kept(static_cast<size_t>(depth), depth);
    if (depth == 40)
        throw Refusal(depth);
    try {
        return descend(depth + 1) + kept[0];
    } catch (const Refusal &refusal) {
        if (depth > 7)
            throw;
        return refusal.depth * 100L + kept.back();
    }
}

static void use_shapes()
{
    std::vector<std::unique_ptr<Shape>> shapes;
    for (const double side : {3.0, -1.0, 0.5}) {
        try {
            const Noisy guard("a try block");
            shapes.push_back(std::make_unique<Square>(side));
        } catch (const std::logic_error &error) {
            std::cout << typeid(error).name() << ": " << error.what() << '\n';
            shapes.push_back(std::make_unique<Disc>());
        }
    }
    double (Shape::*const measure)() const = &Shape::area;
    for (const auto &shape : shapes) {
        const auto *named = dynamic_cast<const Named *>(shape.get());
        std::cout << std::setw(8) << (*shape.*measure)() << ' ' << (named ? named->name : "-")
                  << '\n';
    }
}

static void count_words()
{
    std::istringstream text("to be or not to be");
    std::map<std::string, int> counts;
    for (std::string word; text >> word;)
        counts[word]++;
    for (const auto &[word, count] : counts)
        std::cout << word << '=' << count << ' ';
    try {
        std::cout << counts.at("question");
    } catch (const std::out_of_range &) {
        std::cout << "thrown by the library\n";
    }
}

static void throw_from_callback()
{
    std::vector<int> numbers = {5, 3, 9, 1, 7};
    int budget = 4;
    const std::function<bool(int, int)> is_less = [&](int a, int b) {
        if (--budget == 0)
            throw 2.5;
        return a < b;
    };
    try {
        std::stable_sort(numbers.begin(), numbers.end(), is_less);
    } catch (int) {
        std::cout << "the wrong handler\n";
    } catch (double reason) {
        std::cout << "gave up: " << reason << ' ' << budget << '\n';
    }
}

static void throw_between_threads()
{
    std::exception_ptr thrown;
    std::thread([&] {
        thread_local const Noisy own("a thread's object");
        try {
            std::cout << std::stoi(own.name);
        } catch (...) {
            thrown = std::current_exception();
        }
    }).join();
    try {
        std::rethrow_exception(thrown);
    } catch (const std::invalid_argument &error) {
        std::cout << "from the thread: " << error.what() << '\n';
    }
}

int main()
{
    try {
        use_shapes();
        count_words();
        std::cout << descend(1) << '\n';
        throw_from_callback();
        throw_between_threads();
    } catch (...) {
        return 1;
    }
}
