resource "google_compute_network" "web" {
  name = "web"
}

resource "google_compute_firewall" "web" {
  name          = "web"
  network       = google_compute_network.web.name
  source_ranges = ["10.0.0.0/16"]
  target_tags   = ["web"]
  allow {
    protocol = "tcp"
    ports    = ["80", "443"]
  }
}

resource "google_compute_instance" "web" {
  name         = "web"
  machine_type = "e2-small"
  zone         = "europe-west1-b"
  tags         = ["web"]
  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }
  network_interface {
    network = google_compute_network.web.name
  }
  service_account {
    email  = "web@example.iam.gserviceaccount.com"
    scopes = ["logging-write"]
  }
}
