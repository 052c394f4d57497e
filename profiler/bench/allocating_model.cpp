#include "bench/allocating_model.h"

#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace
{

constexpr unsigned RULES = 2000, RULES_FOR_A_MODULE = 300, RECENT_METHODS = 256;

struct Rule {
    std::string type;
    std::vector<std::string> parameters;
};

struct Model {
    std::mutex lock;
    std::map<std::string, std::shared_ptr<Rule>> rules;
    std::map<uintptr_t, std::vector<Rule>> recent;
};

/* Never destroyed, since callbacks go on during the exit. */
Model &model = *new Model; // NOLINT(cert-err58-cpp)

/* Recursion gives it many stacks, as an agent's parser of signatures has. */
__attribute__((noinline)) std::string type_name(uintptr_t seed, unsigned depth)
{
    std::ostringstream name;
    name << "Company.Product.Namespace.Type" << seed % RULES;
    if (depth > 0 && seed % 2 == 0)
        name << '<' << type_name(seed / 2, depth - 1) << '>';
    else if (depth > 0 && seed % 3 == 0)
        name << '+' << type_name(seed / 3, depth - 1);
    return name.str();
}

Rule rule_for(uintptr_t seed)
{
    Rule rule{type_name(seed, 6), {}};
    for (unsigned i = 0; i < seed % 5; i++)
        rule.parameters.push_back(type_name(seed + i, 3));
    return rule;
}

} // namespace

void model_configure()
{
    std::lock_guard<std::mutex> held(model.lock);
    for (unsigned i = 0; i < RULES; i++)
        model.rules[type_name(i, 0)] = std::make_shared<Rule>(rule_for(i));
}

void model_match_module(uintptr_t module)
{
    std::vector<Rule> matched;
    for (unsigned i = 0; i < RULES_FOR_A_MODULE; i++)
        matched.push_back(rule_for(module / 8 + i));
    std::lock_guard<std::mutex> held(model.lock);
    for (Rule &each : matched)
        each = *model.rules.at(type_name(each.type.size(), 0));
    model.recent[0] = matched;
}

void model_describe_method(uintptr_t function)
{
    std::vector<Rule> overloads{rule_for(function / 8), rule_for(function / 8 + 1)};
    std::lock_guard<std::mutex> held(model.lock);
    model.recent[1 + function / 8 % RECENT_METHODS] = overloads;
}
