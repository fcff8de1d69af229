from tests.domain.verify.runners.driver import counts_in, failure_names


def test_a_failure_is_named_from_its_output():
    output = "3 examples, 1 failure, 1 pending\n\nrspec ./spec/add_spec.rb:4 # Add adds\n"
    assert (counts_in(output)[0], failure_names(output)) == (1, ["Add adds"])
