resource "google_storage_bucket" "reports" {
  name                        = "example-reports"
  location                    = "EUROPE-WEST1"
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
}

resource "google_service_account" "reader" {
  account_id = "report-reader"
}

resource "google_storage_bucket_iam_member" "reader" {
  bucket = google_storage_bucket.reports.name
  role   = "roles/storage.legacyObjectReader"
  member = "serviceAccount:${google_service_account.reader.email}"
}
