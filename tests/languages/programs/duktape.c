/* Runs JavaScript in the Duktape engine. Link with Duktape's own duktape.c.
 * Usage: duktape [ROUNDS]; the work grows in step with ROUNDS. */
#include "duktape.h"

#include <stdio.h>
#include <stdlib.h>

#define JAVASCRIPT(...) #__VA_ARGS__

// clang-format off
static const char program[] = JAVASCRIPT(
    function closures(count) {
        function counter(step) { var total = 0; return function () { return total += step; }; }
        function compose(f, g) { return function (x) { return f(g(x)); }; }
        function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
        var sum = 0;
        for (var i = 1; i <= count; i++) {
            var next = counter(i), twice = compose(next, next);
            sum = (sum + twice() + next()) % 1000003;
        }
        return sum + " " + fib(18);
    }

    function expressions(count) {
        var text = "", words = ["stitch", "hole", "patch", "template", "block"];
        for (var i = 0; i < count; i++)
            text += words[i % 5] + i + "@host" + (i * 7 % 13) + ".example; ";
        var mail = new RegExp("([a-z]+)([0-9]+)@host([0-9]+)[.]example", "g");
        var sum = 0, match;
        while ((match = mail.exec(text)))
            sum += match[1].length * Number(match[2]) + Number(match[3]);
        var swapped = text.replace(mail, function (all, word, n) { return n + word.toUpperCase(); });
        return sum + " " + swapped.split(/; */).slice(-4, -1).join("|");
    }

    function exceptions(count) {
        function descend(depth, i) {
            if (depth > 0)
                return [depth].map(function (d) { return descend(d - 1, i); })[0];
            switch (i % 4) {
            case 0: throw new RangeError("depth " + i);
            case 1: return null.field;
            case 2: return JSON.parse("{" + i);
            }
            return i;
        }
        var seen = {}, cleaned = 0;
        for (var i = 0; i < count; i++) {
            try { descend(i % 5, i); }
            catch (error) { seen[error.name] = (seen[error.name] || 0) + 1; }
            finally { cleaned++; }
        }
        return JSON.stringify(seen) + " " + cleaned;
    }

    function garbage(count) {
        function tree(depth) { return depth ? {left: tree(depth - 1), right: tree(depth - 1)} : {}; }
        function size(node) { return node.left ? 1 + size(node.left) + size(node.right) : 1; }
        var finalized = 0;
        function finalize() { finalized++; }
        function cycle() { var a = {}, b = {peer: a}; a.peer = b; Duktape.fin(a, finalize); }
        for (var i = 0; i < count; i++)
            cycle();
        Duktape.gc();
        Duktape.gc();
        return finalized + " " + size(tree(10));
    }

    function numbers(count) {
        var seed = 12345, values = [], sieve = new Uint8Array(count * 10), primes = 0;
        for (var i = 0; i < count; i++)
            values.push((seed = (seed * 75 + 74) % 65537) / 7);
        values.sort(function (a, b) { return a - b; });
        for (var n = 2; n < sieve.length; n++)
            if (!sieve[n])
                for (var k = (primes++, n * n); k < sieve.length; k += n)
                    sieve[k] = 1;
        var norm = Math.sqrt(values.reduce(function (sum, x) { return sum + x * x; }, 0));
        return [values[count >> 1], norm.toFixed(3), primes, (seed << 20 >>> 3).toString(36),
                new Date(seed * 1e7).toISOString(), encodeURIComponent("a b&c")].join(" ");
    }

    (function (rounds) {
        [[closures, 500], [expressions, 200], [exceptions, 200], [garbage, 200], [numbers, 1000]]
            .forEach(function (job) {
                var result;
                for (var round = 0; round < rounds; round++)
                    result = job[0](job[1] + round % 16);
                print(job[0].name + ":", result);
            });
    })
);
// clang-format on

static duk_ret_t print(duk_context *context)
{
    duk_push_string(context, " ");
    duk_insert(context, 0);
    duk_join(context, duk_get_top(context) - 1);
    puts(duk_safe_to_string(context, -1));
    return 0;
}

int main(int argc, char **argv)
{
    duk_context *context = duk_create_heap_default();
    if (!context)
        return 1;
    duk_push_c_function(context, print, DUK_VARARGS);
    duk_put_global_string(context, "print");
    int failed = duk_peval_string(context, program);
    if (!failed) {
        duk_push_int(context, argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1);
        failed = duk_pcall(context, 1);
    }
    if (failed)
        printf("error: %s\n", duk_safe_to_string(context, -1));
    duk_destroy_heap(context);
    return failed;
}
