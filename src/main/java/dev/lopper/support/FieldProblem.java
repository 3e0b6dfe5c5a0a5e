package dev.lopper.support;

/** What is wrong with one field of a request, named by its JSON path. */
public record FieldProblem(String field, String message) {}
