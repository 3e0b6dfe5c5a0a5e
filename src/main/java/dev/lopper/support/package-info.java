/** What every route shares: refusals, paging and names. */
@NullMarked
package dev.lopper.support;

import org.jspecify.annotations.NullMarked;
