export interface ReviewSection {
  heading: string;
  tone?: "warning";
  /** True where the lines are the request itself, which reads best in a fixed-width font. */
  exact?: boolean;
  lines: string[];
}

/** What a person is asked to approve. The form and the review page both show exactly this. */
export interface Review {
  /** Absent from a review that release 0.1.0 stored. */
  lead?: string[];
  title: string;
  sections: ReviewSection[];
}
